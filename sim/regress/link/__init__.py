"""The host link's regression: its actions and tests."""
