"""Every option, declared once: a flag, a keyword of the API and a part of a copied command."""
