class ContextEngine:
    pass
