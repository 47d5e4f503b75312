"""Solutions of the graded assignments. Keep this folder from students: the book builds without it.

The module ``chapter_NN`` holds the marking guide as its docstring, the solution of part (a), the
``cases`` on which it is marked, and ``reference``, which answers part (b) from a student's data.
The cases are grouped by kind, and a student's feedback names each kind in the words of its key.

The solutions need numpy alone, as a student's must in order to run in the page.
"""
