"""Run untrusted work, such as parsing a page, in a process with limits of time and memory.

`pool` hands jobs to processes, `child` is what runs in them, and `replies` is what they answer.
"""
