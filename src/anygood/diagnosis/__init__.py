"""Names what is wrong with a model, and gives the verdict."""
