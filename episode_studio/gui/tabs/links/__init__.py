"""The tab that shows what sets off what."""
