"""Other versions of the project, in folders of their own, with the installed dependencies of the checkout."""
