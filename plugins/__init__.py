"""Built-in plugins. They are found through entry points, like any other package's."""
