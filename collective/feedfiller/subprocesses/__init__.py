"""Runs untrusted work in subprocesses that can be killed, with limits on time and memory."""
