"""Tables and plots of a dataset, in the forms that people read and publish."""
