"""What builds the automatic flayer's model. It is no part of the installed package."""
