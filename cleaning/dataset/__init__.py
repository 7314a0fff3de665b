"""The stages that make a data set of the cleaned recipes: the user's rules, filters, splits and shards."""
