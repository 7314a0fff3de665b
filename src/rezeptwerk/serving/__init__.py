"""What `serve` serves: the photo app with its JSON routes, the data browser, and the reports."""
