"""From feeds to items to filled items, in the background."""
