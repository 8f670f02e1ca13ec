"""What is written out for people: tables, pictures and pages."""
