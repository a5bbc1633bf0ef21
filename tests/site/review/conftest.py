import pytest


@pytest.fixture
def act(visit):
    """Posts an action to one of the services, and gives its JSON."""

    def post(content, service, action, *, role="Manager", status=200, **body):
        how = {"method": "POST", "rest": True, "role": role, "json": {"action": action, **body}}
        response = visit(content, f"@feedfiller-{service}", **how)
        assert response.status_code == status, response.text
        return response.json()

    return post
