"""The travelling salesperson."""
