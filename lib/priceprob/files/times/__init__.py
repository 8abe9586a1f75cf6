"""`dates` reads a cell, `columns` finds the columns of times, and `ordering` sorts the rows."""
