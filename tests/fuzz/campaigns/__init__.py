"""Each module has a Campaign, which is made once and then called with each case."""
