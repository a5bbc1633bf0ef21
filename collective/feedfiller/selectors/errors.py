class SelectorError(ValueError):
    def __init__(self, source: str, cause: object) -> None:
        super().__init__(source, str(cause))

    def __str__(self) -> str:
        source, cause = self.args
        return f"“{source[:200]}” is not a usable selector: {cause.rstrip('.')}."
