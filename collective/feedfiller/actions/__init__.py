"""What people do in a site. A page and a REST service both call these, so they behave alike."""
