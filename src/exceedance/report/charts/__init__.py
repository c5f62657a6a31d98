"""The figures. Only the plot step imports this package, and with it matplotlib. A kind's module has `charts`."""
