"""The compiled core, settings, progress bars and warnings."""
