"""The pages that rules and connectors share: their table, versions and subscriptions."""
