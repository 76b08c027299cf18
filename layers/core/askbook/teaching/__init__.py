"""The instructor's page: a book's material, what students see of it, their questions, and the instructor's notes."""
