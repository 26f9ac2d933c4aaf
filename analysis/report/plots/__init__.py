"""One function for each kind of figure. Its docstring names the columns that it reads; `?` is optional.

A series is the column `speaker_set`, whose colours hold across the report, or else the column `series`.
Rows and panels keep the order of their categories, or else that in which they first appear.
"""
