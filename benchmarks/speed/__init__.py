"""The time that each door into the library takes, beside a baseline's."""
