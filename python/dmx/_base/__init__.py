"""What estimators share: fitted state, prediction and streaming."""
