"""From a row's columns and cells to the fields of a recipe, whatever format the row came in."""
