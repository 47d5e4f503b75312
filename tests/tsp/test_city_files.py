"""Cities from tables, TSPLIB files, frames and matrices, and tours to and from files."""

import csv
import io
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcsupport as mc
from mcsupport import figures
from mcsupport.tsp import tours
from mcsupport.tsp.io import tsplib
from tests.exact import RECT

PARIS, SYDNEY = (48.8566, 2.3522), (-33.8688, 151.2093)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read_text(text, **options):
        path = tmp_path_factory.getbasetemp() / "cities.txt"
        path.write_bytes(text.encode())
        return mc.tsp.read(path, **options)

    return read_text


RECTANGLES = {
    "bare": "0,0\n3,0\n3,4\n0,4",
    "ids": "1 0 0\n2 3 0\n3 3 4\n4 0 4\n",
    "names": "New York,0,0\nB,3,0\nC,3,4\nD,0,4\n",
    "names of several words": "name x y\nNew York 0 0\nB 3 0\nC 3 4\nD 0 4\n",
    "y first": "\ufeffY;X\r\n0;0\r\n\r\n0;3,0\r\n;\r\n4;3\r\n4,0;0\r\n",
    "title": "Trip, 2024\n\nid, X (km), Y (km), note\n7, 0, 0, home\n3, 3, 0\n9, 3, 4\n1, 0, 4\n",
    "title and no header": "Four corners,\n0,0\n3,0\n3,4\n0,4\n",
    "a title about x and y": "x and y\nx y\n0 0\n3 0\n3 4\n0 4\n",
    "numpy": "# x y\n0.0e+00 0.0e+00\n3e0 0\n3 4\n0 4\n",
    "pandas": ",x,y\n0,0,0\n1,3,0\n2,3,4\n3,0,4\n",
    "a count": "4\n0 0\n3 0\n3 4\n0 4\n",
    "aligned": "  0\t  0\n  3   0\n 3,0   4\n  0   4  \n",
    "quoted": '"x","y"\n"0,0","0"\n"3,0","0"\n"3","4"\n"0","4"\n',
    "prefixes and errors": "PosX,pos_y,x_error,y_error\n0,0,1,1\n3,0,1,1\n3,4,1,1\n0,4,1,1",
    "comments": "#corners, x and y\n# Old depot,1,1\nA,0,0\nB,3,0\n#\nC,3,4\nD,0,4\n#end",
    "a comment below the header": "x y\n# x and y in km\n0 0\n3 0\n3 4\n0 4",
    "a quoted name with #": 'name,x,y\nA,0,0\n"# 1 Main St",3,0\n"#2",3,4\nD,0,4',
    "every name with #": "#1,0,0\n#2,3,0\n#3,3,4\n#4,0,4",
    "a column called #": "#,x,y\n1,0,0\n2,3,0\n3,3,4\n4,0,4",
    "a padded title": "Corners,,\n,,\nA,0,0\nB,3,0\nC,3,4\nD,0,4",
    "a column of no": "x,y,closed\n0,0,N\n3,0,N\n3,4,N\n0,4,N",
    "tsplib": "name: r\ndimension : 4\nedge_weight_type: euc_2d\nNODE_COORD_SECTION\n"
    "2 3 0\n1 0 0\n\n3 3 4\n4 0 4",
}


@pytest.mark.parametrize("form", RECTANGLES)
def test_every_form_of_the_rectangle(read, form):
    cities = read(RECTANGLES[form])
    assert cities.points.tolist() == RECT.tolist()
    assert cities.length(range(4)) == 14


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("City,Longitude,LAT\nP,{0[1]},{0[0]}\nS,{1[1]},{1[0]}", {}),
        *(
            (f"{titles},zone_id,floors\nP,{{0[0]}},{{0[1]}},1,2\nS,{{1[0]}},{{1[1]}},3,4", {})
            for titles in [
                "stop_name,stop_lat,stop_lon",
                "Long name,centroid_lat,centroid_long",
                "Capital,CapitalLatitude,CapitalLongitude",
                "CAPITAL,CAPITALLATITUDE,CAPITALLONGITUDE",
                "site,GPSLat (°N),GPSLon (°E)",
                "site,Y (latitude),X (longitude)",
                "site,geo.location.lat,geo.location.lng",
            ]
        ),
        ("n,a_lat,b_lon\nP,{0[0]},{0[1]}\nS,{1[0]},{1[1]}", {"columns": ("b_lon", "a_lat")}),
        ("P,{0[0]},{0[1]}\nS,{1[0]},{1[1]}", {"metric": "great-circle"}),
        ("P,{0[1]},{0[0]}\nS,{1[1]},{1[0]}", {"columns": ["name", "lon", "lat"]}),
        ("P,{0[1]},{0[0]}\nS,{1[1]},{1[0]}", {"columns": ["lon", "lat"]}),
        ("5,P,{0[1]},{0[0]}\n2,S,{1[1]},{1[0]}", {"columns": (3, 2), "metric": "great-circle"}),
        ("n,x,y\nP,{0[1]},{0[0]}\nS,{1[1]},{1[0]}", {"metric": "great-circle"}),
        (
            "Ort;Länge;Breite\nP;{0[1]};{0[0]}\nS;{1[1]};{1[0]}",
            {"columns": ("breite", "länge"), "metric": "great-circle"},
        ),
    ],
)
def test_places_on_the_globe(read, text, options):
    cities = read(text.format(PARIS, SYDNEY), **options)
    assert cities.points.tolist() == [list(PARIS), list(SYDNEY)]
    assert cities.names == ("P", "S")
    assert cities.distances(0, 1) == pytest.approx(16_960, abs=5)


def test_great_circles_are_exact_at_the_poles_and_the_date_line():
    cities = mc.tsp.Cities([(90, 0), (-90, 7), (0, 179.5), (0, -179.5)], "great-circle")
    half_way_round = math.pi * 6371
    expected = [half_way_round, half_way_round / 2, half_way_round / 180]
    assert cities.distances([0, 1, 2], [1, 2, 3]) == pytest.approx(expected)


HEAD = "TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: "
POINTS = "EUC_2D\nNODE_COORD_SECTION\n1 0 0\n"
MATRIX = "EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n"
FAULTS = {
    "row 3: y is missing": "x,y\n0,0\n1,\n2,2",
    "row 2: y is missing": "0 0\n1\n2 2",
    "row 3: x is missing": "x,y\n0,0\n,1\n2,2",
    "row 1: x is not a number: 'abc'": "abc,0\n1,1\n2,2",
    "row 4: y is not a number: 'n/a'": "x,y\n\n0,0\n1,n/a",
    "row 3: x is missing or not a number": "x,y\n0,0\nnan,1",
    "row 3: latitude must lie between": "lat,lon\n0,0\n91,0",
    "row 3: it has 4 fields": "x,y\n1,2\n1,5,2,5",
    "row 1: there are 3 columns of numbers": "5 0 0\n2 3 0\n9 3 4",
    "row 1: the header .* Name the two columns with columns=,": "a,b\n1,2\n3,4",
    "row 1: there are both x and y": "x,y,lat,lon\n1,2,3,4",
    "row 1: the columns .* are not one plain pair": "x,X,y\n1,2,3",
    "row 3: .* differ in their decimal mark": "x;y\n1.234;2\n3,5;4",
    "row 2: the comma in '1,234' may mark": "x\ty\n1,234\t2\n987\t4",
    "row 3: a quotation mark is not closed": 'x,y,name\n0,0,a\n1,1,"b\n2,2,c\n',
    "row 4: 'Total' looks like a sum": "id,x,y\n1,1,2\n2,3,4\nTotal,4,6",
    "row 1: there is a column z": "x,y,z\n1,2,3",
    "If it is a table of distances": ",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3,0",
    "row 1: the column 'lat_min' is not one of plain": "lat_deg,lat_min,lon_deg,lon_min\n1,2,3,4",
    "row 1: the column 'Lon .W.' is not": "Lat (N),Lon (W)\n1.5,2.5",
    "row 1: the column 'lat_rad' is not": "lat_rad,lon_rad\n0.1,0.2",
    "row 1: .* may be their minutes": "Latitude,,Longitude,,name\n48,51,2,21,P\n52,31,13,24,B",
    "row 1: the column 'NS' seems to give hemi": "latitude,NS,longitude,EW\n1.5,N,2.5,W",
    "row 1: the column 'b' seems to give hemi": "lat,a,lon,b\n1.5,N,2.5,W\n3,N,2,E",
    "row 1: the column 'N' seems to give hemi": "1.5,N,2.5,E\n3,S,2,E",
    "row 1: the columns .*'to_lon'. are not one": "from_lat,from_lon,to_lat,to_lon\n1,2,3,4",
    "row 1: the columns .*'y .m.'. are not one": "x (km),y (m)\n1,2",
    "row 1: .'0', '1'. may be a city, or the header": "0,1\n0.5,0.25\n3,4",
    "row 1: .* or the header of a data frame": ",0,1\n0,0,0\n1,3,0",
    "row 3: this may be a comment": "name,x,y\nA,0,0\n#Old depot,1,1\nB,3,0",
    "row 1: this may be a comment": "#Old depot,1,1\nA,0,0\nB,3,0",
    "row 1: 'Oslo' may be a title, or a city": "Oslo,,\nBergen,60,5\nBodø,67,14",
    "has 2 cities, but says 3": "3\n0 0\n1 1",
    "no cities below the header": "x,y\n",
    "no cities were found": "",
    "line 6: NODE_COORD_SECTION is cut short": HEAD + POINTS + "2 1 1",
    "line 6: a coordinate is missing": HEAD + POINTS + "2 1\n3 1 1",
    "line 6: something is not a number": HEAD + POINTS + "2 1 z\n3 1 1",
    "line 7: x must be finite": HEAD + POINTS + "2 1 1\n3 inf 1",
    "line 7: the cities must be numbered": HEAD + POINTS + "2 1 1\n2 1 1",
    "FIXED_EDGES_SECTION is not supported": HEAD + "EUC_2D\nFIXED_EDGES_SECTION\n1 2\n-1",
    "XRAY1 is not supported": HEAD + "XRAY1",
    "not ATSP": "TYPE: ATSP\nDIMENSION: 3",
    "limit of 5,000,000": "DIMENSION: 99999999999999\nEDGE_WEIGHT_TYPE: EUC_2D",
    "limit of 10,000": "DIMENSION: 900000\nEDGE_WEIGHT_TYPE: EXPLICIT",
    "asymmetric: row 2, column 1": HEAD + MATRIX + "0 1 2\n1 0 3\n2 4 0",
    "line 7: EDGE_WEIGHT_SECTION is cut short": HEAD + MATRIX + "0 1 2\n1 0",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_row(read, message):
    with pytest.raises(ValueError, match=f"cities.txt, .*{message}"):
        read(FAULTS[message])


@pytest.mark.parametrize(
    ("metric", "length"),
    [("EUC_2D", 3), ("CEIL_2D", 3), ("MAN_2D", 4), ("MAX_2D", 2), ("ATT", 1), ("euclidean", 2.5)],
)
def test_halves_round_up(metric, length):
    assert mc.tsp.Cities([(0, 0), (1.5, 2)], metric).distances(0, 1) == length


@given(
    layout=st.sampled_from(["FULL_MATRIX", *tsplib.TRIANGLES]),
    size=st.integers(2, 7),
    per_line=st.integers(1, 9),
)
def test_every_matrix_layout(read, layout, size, per_line):
    upper = np.triu(np.random.default_rng(size).integers(1, 99, (size, size)), 1)
    table, pairs = upper + upper.T, list(np.ndindex(size, size))
    if layout.endswith("COL"):
        pairs = [(row, column) for column, row in pairs]
    side = {"U": 1, "L": -1}.get(layout[0])
    kept = [p for p in pairs if side is None or side * (p[1] - p[0]) >= ("DIAG" not in layout)]
    body = "".join(f"{table[p]}" + " \n"[k % per_line == 0] for k, p in enumerate(kept))
    head = f"DIMENSION:{size}\nEDGE_WEIGHT_TYPE:EXPLICIT\nEDGE_WEIGHT_FORMAT:{layout}\n"
    cities = read(f"{head}EDGE_WEIGHT_SECTION\n{body}\nEOF\n")
    assert cities.distances(*np.indices(table.shape)).tolist() == table.tolist()


NAMES = st.text("abcXYZé =$+'\",;\t@-#1", max_size=8).map(lambda text: f"{text}z".strip())
COORDINATE = st.floats(-1e6, 1e6).map(lambda value: round(value, 2))


@given(
    rows=st.lists(st.tuples(NAMES, COORDINATE, COORDINATE), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t"),
    order=st.permutations(range(3)),
    case=st.sampled_from([str.upper, str.title, str]),
    decimal=st.sampled_from(".,"),
    above=st.sampled_from(["", "\ufeff", "A title\n\n"]),
)
def test_any_table_reads_back(read, rows, separator, order, case, decimal, above):
    rows = [("a" + name, x, y) for name, x, y in rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow([case(["name", "x", "y"][k]) for k in order])
    for name, *xy in rows:
        fields = [name, *(f"{value:.2f}".replace(".", decimal) for value in xy)]
        writer.writerow([fields[k] for k in order])
    cities = read(above + text.getvalue())
    assert list(zip(cities.names, *cities.points.T, strict=True)) == rows


@given(
    form=st.sampled_from([*RECTANGLES.values(), HEAD + MATRIX + "0 1 2\n1 0 3\n2 3 0"]),
    place=st.integers(0, 90),
    cut=st.integers(0, 9),
    junk=st.text('01 ,;.\t\n"x#:-e\0', max_size=5),
)
def test_a_damaged_file_never_crashes_the_reader(read, form, place, cut, junk):
    try:
        outcome = np.isfinite(read(form[:place] + junk + form[place + cut :]).geometry.points).all()
    except ValueError as error:
        outcome = str(error).startswith(
            ("cities.txt, row ", "cities.txt, line ", "cities.txt is not plain")
        )
    assert outcome


@given(names=st.lists(NAMES, min_size=4, max_size=4), tour=st.permutations(range(4)))
def test_tours_and_names_survive_saving(tmp_path_factory, names, tour):
    cities, folder = mc.tsp.Cities(RECT, names=names), tmp_path_factory.getbasetemp()
    for file in (folder / "saved.tour", folder / "saved.csv"):
        mc.tsp.write_tour(file, cities, tour)
        assert mc.tsp.read_tour(file, cities).tolist() == tour
    saved = pd.read_csv(file, dtype=str)["name"]
    assert not saved.str.match("[-=+@]").any()
    assert mc.tsp.read(file).names == tuple(names[city] for city in tour)


def test_a_tour_of_other_cities_is_refused(tmp_path):
    (tmp_path / "list.txt").write_text("1 2 2 4")
    with pytest.raises(ValueError, match="not city 3"):
        mc.tsp.read_tour(tmp_path / "list.txt")


def test_names_are_drawn_as_text():
    names = ["$5 or $6", r"$\nonsense{$", "=1+1", "<b>"]
    figure, ax = plt.subplots()
    figures.tour(ax, mc.tsp.Cities(RECT, names=names), range(4))
    figure.canvas.draw()  # this fails if the second name is taken for a formula
    assert [text.get_text() for text in ax.texts] == names


def test_frames_and_matrices():
    frame = pd.DataFrame({"Lng": [PARIS[1], SYDNEY[1]], "Lat": [PARIS[0], SYDNEY[0]]}, ["P", "S"])
    cities = mc.tsp.Cities(frame)
    assert (cities.metric, cities.names) == ("great-circle", ("P", "S"))
    assert cities.points[0].tolist() == list(PARIS)
    table = pd.DataFrame(mc.tsp.Cities(RECT).geometry.table, list("abcd"), list("abcd"))
    cities = mc.tsp.Cities.from_matrix(table)
    assert cities.names == tuple("abcd")
    assert cities.length(mc.tsp.optimum(cities)) == 14
    assert mc.anneal(mc.tsp.problem(cities, "reverse-near"), 100, seed=1).best_energy == 14


@pytest.mark.parametrize(
    ("message", "points", "metric"),
    [
        ("row 1, y is missing", pd.DataFrame({"x": [0, 1], "y": [0, None]}), None),
        ("row 1, a value is missing or not a number", [[0, 0], [1, "two"]], None),
        ("row 1 differs in length", [[0, 0], [1]], None),
        ("needs the columns", pd.DataFrame({"a": [0], "b": [0]}), None),
        ("metric='matrix'", np.zeros((3, 3)), None),
        ("asymmetric: row 1, column 0", [[0, 1], [2, 0]], "matrix"),
        ("row 0, column 1 of the matrix is -1", [[0, -1], [-1, 0]], "matrix"),
        ("limit is 5,000,000", np.broadcast_to(0.0, (10**9, 2)), None),
    ],
)
def test_bad_arrays_name_the_row(message, points, metric):
    with pytest.raises(ValueError, match=message):
        mc.tsp.Cities(points, metric)


@pytest.mark.parametrize("metric", ["euclidean", "torus", "manhattan", "great-circle"])
def test_the_tree_finds_the_same_nearest_neighbor_tour(metric, monkeypatch):
    scale = 80 if metric == "great-circle" else 1
    cities = mc.tsp.Cities(scale * np.random.default_rng(1).random((1500, 2)), metric)
    scanned = mc.tsp.nearest_neighbor(cities, 7)
    monkeypatch.setattr(tours, "MOST_SCANNED", 0)
    assert np.array_equal(mc.tsp.nearest_neighbor(cities, 7), scanned)


@pytest.mark.parametrize("count", [3, 16, 17, 300])
@pytest.mark.parametrize("spread", [(1, 1), (3, 3), (500, 1)], ids=["point", "grid", "line"])
def test_the_tree_takes_a_nearest_city_among_ties(count, spread, monkeypatch):
    cities = mc.tsp.Cities(np.random.default_rng(count).integers(spread, size=(count, 2)))
    monkeypatch.setattr(tours, "MOST_SCANNED", 0)
    tour = mc.tsp.nearest_neighbor(cities, 2)
    assert tour[0] == 2
    assert sorted(tour) == list(range(count))
    for place in range(1, count):
        ahead = cities.distances(np.full(count - place, tour[place - 1]), tour[place:])
        assert ahead[0] == ahead.min()


def test_a_frame_is_read_and_refused_as_a_table_is():
    frame = pd.DataFrame({"stop_lat": [48.5, 33.5], "stop_lon": [2.5, 151.5], "floors": [1, 2]})
    assert mc.tsp.Cities(frame).metric == "great-circle"
    with pytest.raises(ValueError, match="'half' seems to give hemispheres"):
        mc.tsp.Cities(frame.assign(half=["N", "S"]))
    assert mc.tsp.Cities(pd.DataFrame(RECT)).length(range(4)) == 14


def test_one_bit_of_asymmetry_in_single_precision_is_rounding():
    table = mc.tsp.Cities(RECT).geometry.table.astype(np.float32)
    table[0, 1] = np.nextafter(table[0, 1], np.float32(9))
    assert mc.tsp.Cities.from_matrix(table).length(range(4)) == pytest.approx(14)


def test_geo_is_degrees_and_minutes_wherever_it_goes(read, tmp_path):
    text = "DIMENSION: 2\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 16.47 96.10\n2 16.47 94.44"
    mc.tsp.write_tour(tmp_path / "saved.csv", read(text), [0, 1])
    for cities in (read(text, metric="great-circle"), mc.tsp.read(tmp_path / "saved.csv")):
        assert cities.distances(0, 1) == pytest.approx(152.6, abs=0.05)


@pytest.mark.parametrize(
    ("text", "count", "tour"),
    [
        ("5\n0 3 1 4 2\n", None, [0, 3, 1, 4, 2]),
        ("5\n1 4 2\n5 3\n", None, [0, 3, 1, 4, 2]),
        ("3\n0\n2\n1", 3, [0, 2, 1]),
        ("3\n0\n2\n1", 4, [3, 0, 2, 1]),
        ("3 0 2 1", None, [3, 0, 2, 1]),
        ("3\n1\n2", None, [2, 0, 1]),
    ],
)
def test_a_count_above_a_tour_is_no_city(text, count, tour, tmp_path):
    (tmp_path / "a.sol").write_bytes(text.encode())
    cities = count and mc.tsp.random_cities(count, seed=1)
    assert mc.tsp.read_tour(tmp_path / "a.sol", cities).tolist() == tour


def test_a_first_line_that_may_be_either_is_refused(tmp_path):
    (tmp_path / "a.sol").write_bytes(b"3\n0\n2\n1")
    with pytest.raises(ValueError, match="pass the cities too"):
        mc.tsp.read_tour(tmp_path / "a.sol")
