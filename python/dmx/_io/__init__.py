"""The model file, and the names in old pickles."""
