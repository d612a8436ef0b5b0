"""Recall and false alarms, scored through the command line."""
