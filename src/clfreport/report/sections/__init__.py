"""One module for each section. Each gives a list of blocks, or none if it has nothing to say."""
