"""The data folder. Everything in it is a plain file, so any number of processes can share it."""
