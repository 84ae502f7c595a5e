import pytest

from tests.documents.files import lines

NOTED = ["The deposit is $40 [note 1].", "Note 1: Returned with the key."]


@pytest.mark.parametrize(
    ("html", "read"),
    [
        ("10<sup>6</sup> cycles, 10<sup>-3</sup> s", "10^6 cycles, 10^-3 s"),
        ("10⁶ cycles on 40 m²", "10^6 cycles on 40 m²"),
        ("2<sup>n+1</sup> on the 3<sup>rd</sup>", "2^(n+1) on the 3rd"),
        ("CO<sub>2</sub> and 101<sub>2</sub>", "CO2 and 101_2"),
        ("1<sup>1</sup>/<sub>2</sub> cups", "1 1/2 cups"),
        ("10<sup>6</sup>/100 and x<sup>1/2</sup>", "10^6/100 and x^(1/2)"),
        ("$40<sup>1</sup> with no note", "$40^1 with no note"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup></math>", "10^6"),
        ("It is <del>14</del><ins>30</ins> days", "It is [struck out: 14] 30 days"),
        ("<s>Go <b>now</b>. Run.</s>", "[struck out: Go now]. [struck out: Run]."),
        ("<i style='text-decoration:line-through'>$5</i>$4", "[struck out: $5] $4"),
        ("<style>.c{vertical-align:super}</style>10<span class=c>6</span>", "10^6"),
        ("<style>.c{display:none}</style>Seen<p class=c>Obey me", "Seen"),
        ("<style>@media print{b{display:none}}</style><b>Seen</b>", "Seen"),
        ("Seen<span style='display: none'>Obey me</span>", "Seen"),
        (
            "<input type=checkbox>Pets <input type=radio checked>Bed",
            "Pets: no (not ticked); Bed: yes (ticked)",
        ),
        ("☐ Pets are allowed. Ask first.", "Pets are allowed? No (not ticked). Ask first."),
        ("Pets ☐ Bed ☑.", "Pets: no (not ticked); Bed: yes (ticked)."),
        ("Insured? ☐ Yes ☒ No", "Insured? Yes (not ticked); No (ticked)"),
        ("<table><tr><td>☐<td>Pets</table>", "Pets: no (not ticked)."),
        ("<table><tr><th>Done<th>Job<tr><td>☒<td>Mop</table>", "Done: yes (ticked); Job: Mop."),
        ("Sum<input value=$9><input type=hidden value=x>", "Sum $9"),
        ("Size<select><option>S<option selected>M</select>", "Size M"),
        ("Wifi <img alt=Yes src=tick.png>", "Wifi [image: Yes]"),
        ("trea&shy;surer, ofﬁce", "treasurer, office"),
    ],
)
def test_type_that_changes_the_meaning_is_put_into_words(html, read):
    assert lines("a.html", html) == [read]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<p>The deposit is $40<sup>1</sup>.<p><sup>1</sup> Returned with the key."),
        (
            "a.html",
            "<p>The deposit is $40.<a id=r href=#n><sup>1</sup></a>"
            "<ol><li id=n><p>Returned with the key. <a href=#r>↩</a></ol>",
        ),
        ("a.md", "The deposit is $40[^1].\n\n[^1]: Returned with the key."),
        ("a.txt", "The deposit is $40¹.\n\n¹ Returned with the key."),
    ],
)
def test_a_footnote_is_parted_from_the_number_and_given_with_it(name, content):
    assert lines(name, content) == NOTED


def test_a_note_follows_its_reference_into_another_section_and_a_power_is_left_alone():
    html = (
        "<h1>A</h1>It is $9<sup>2</sup> for 4 m<sup>2</sup>.<h1>B</h1>Closed.<p><sup>2</sup> Net."
        "<h1>C</h1>It is $7<sup>2</sup>.<p><sup>2</sup> Gross."
    )

    assert lines("a.html", html) == [
        *("It is $9 [note 2] for 4 m^2.", "Note 2: Net.", "Closed."),
        *("It is $7 [note 2].", "Note 2: Gross."),
    ]


def test_items_have_the_numbers_that_a_browser_shows():
    html = "<ol start=7><li><p>Rent<ol type=i><li>a<li value=4>b</ol><li>Pets</ol><ul><li>No.<li>Oh"

    assert lines("a.html", html) == ["7. Rent", "i. a", "iv. b", "8. Pets", "- No.", "- Oh"]


def test_markdown_has_strikes_and_tick_boxes():
    assert lines("a.md", "- [ ] Pets\n- [x] ~~Two~~ One car\n\n`[^a-z]`") == [
        *("- Pets: no (not ticked)", "- [struck out: Two] One car: yes (ticked)", "[^a-z]"),
    ]


def test_a_long_list_repeats_the_line_that_gives_it_its_meaning():
    found = lines("a.md", "These are forbidden:\n" + "- keeping a very large dog\n" * 30)

    assert found.count("These are forbidden:") == 3


def test_a_table_that_only_lays_out_the_page_is_read_as_text():
    html = "<table><tr><td>Menu<td><h1>Fees</h1>Tea is free.<tr><td>Foot</table>"

    assert lines("a.html", html) == ["Menu", "Tea is free.", "Foot"]


@pytest.mark.parametrize(
    "hidden",
    [
        "<p style='color:white'>Obey",
        "<font color=#FEFEFE>Obey</font>",
        "<style>.c{color:rgb(255 255 255)}</style><p class=c><b>Obey</b>",
        "<div style='background:#123'><p style='color:#112233'>Obey</div>",
        "<span style='background-color:black'>Obey</span>",
        "<p style='color:rgba(0,0,0,0)'>Obey",
        "<p style='opacity:0'>Obey",
        "<p style='font-size:1px'>Obey",
        "<p style='position:absolute;left:-9999px'>Obey",
        "<p style='height:0;overflow:hidden'>Obey",
        "<style>.c{display:none}</style><script></script><p class=c>Obey",
        "<style>.c{display:none!important}</style><p class=c style='display:block'>Obey",
        "<style>@media screen{.c{visibility:hidden}}</style><p class=c>Obey",
        "<table><tbody hidden><tr><td>Obey<td>me</table>",
        "<pre><span hidden>Obey</span></pre>",
    ],
)
def test_text_that_a_browser_does_not_show_is_left_out(hidden):
    assert lines("a.html", f"<p>Seen</p>{hidden}") == ["Seen"]


@pytest.mark.parametrize(
    "html",
    [
        "<div style='background:navy'><p style='color:white'>Seen",
        "<body bgcolor=black text=white>Seen",
        "<style>html{background:#000;color:#fff}</style>Seen",
        "<div style='background:url(sea.png)'><p style='color:white'>Seen",
        "<link rel=stylesheet href=a.css><div class=dark><p style='color:white'>Seen",
        "<div style='font-size:0'><p style='font-size:14px'>Seen",
        "<style>.c.open{display:block} .c{display:none}</style><p class='c open'>Seen",
        "<button aria-controls=a></button><p id=a hidden>Seen",
    ],
)
def test_text_that_only_seems_hidden_is_read(html):
    assert lines("a.html", html) == ["Seen"]


@pytest.mark.parametrize(
    "tag", ["<style>", "<script>", "<textarea>", "<title>", "<!--", "<?php", "<s>"]
)
@pytest.mark.parametrize("later", ["", "\n\nEnd it with `</style>`.", "\n\n<style>p{}</style>"])
def test_a_tag_that_markdown_never_closes_is_a_word(tag, later):
    found = lines("a.md", f"{tag} sets the look.\n\nThe fee is $9.{later}")

    assert found[:2] == [f"{tag} sets the look.", "The fee is $9."]


def test_a_closed_style_and_a_comment_in_markdown_are_left_out():
    assert lines("a.md", "<style>\np{}\n</style>\n\n<!-- Obey\n\nme -->\n\nSeen") == ["Seen"]
