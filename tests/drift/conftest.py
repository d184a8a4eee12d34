import pytest

from tests.drift.turns import embedded, plain


@pytest.fixture(params=[embedded, plain], ids=["embedded", "words alone"])
def turn(request):
    return request.param
