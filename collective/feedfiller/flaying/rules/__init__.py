"""Site rules: data that says where a site's pages have their article."""
