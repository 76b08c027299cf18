"""LTI 1.3: an LMS such as Canvas or Moodle signs its students in to their course's book."""
