"""The data folder and everything kept in it."""
