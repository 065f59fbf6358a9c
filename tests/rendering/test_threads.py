import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib


def test_threads_draw_the_serial_page_and_leave_the_settings(hostile):
    serial = hostile.to_html()
    with matplotlib.rc_context({"font.size": 23, "svg.hashsalt": "mine"}):
        settings, filters = matplotlib.rcParams.copy(), list(warnings.filters)
        with ThreadPoolExecutor(3) as pool:
            pages = list(pool.map(lambda _: hostile.to_html(), range(3)))
        assert [page == serial for page in pages] == [True] * 3
        assert (matplotlib.rcParams.copy(), warnings.filters) == (settings, filters)
