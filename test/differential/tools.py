"""Runs compilers."""

import subprocess

BUILD_SECONDS = 120


class BuildError(Exception):
    """A tool refused its input, crashed, or did not end."""


def tool(*command, text=None, env=None):
    """Returns the finished process, which got `text` as its input."""
    try:
        done = subprocess.run(
            command,
            input=text,
            env=env,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=BUILD_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BuildError(f"{command[0]} did not end") from None
    if done.returncode:
        raise BuildError(
            done.stderr.strip()[:2000] or f"{command[0]}: exit status {done.returncode}"
        )
    return done
