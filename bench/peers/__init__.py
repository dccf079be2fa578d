"""The programs that millrace is compared with."""
