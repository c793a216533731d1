"""Review, patch and submit a migration of scheduled workflows into Alibaba DataWorks."""

__version__ = "0.2.0"
