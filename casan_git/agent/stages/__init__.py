"""The stages of a turn. Each is imported only when its event arrives."""
