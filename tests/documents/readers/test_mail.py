from email.message import EmailMessage

from aurora_cot.documents import read_document


def message(body="The deposit is £900.", **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "office@example.org", "Café lease"
    mail["Date"] = "Wed, 04 Mar 2026 09:00:00 +0000"
    mail.set_content(body, **options)
    return mail


def read(mail):
    return read_document("a.eml", mail.as_bytes())


def test_an_email_gives_its_sender_date_and_body_however_they_were_encoded():
    document = read(message(charset="iso-8859-1", cte="base64"))

    assert document.blocks[-1].text == "The deposit is £900."
    assert document.passages[0]["metadata"] == {
        "from": "office@example.org",
        "date": "Wed, 04 Mar 2026 09:00:00 +0000",
        "subject": "Café lease",
    }


def test_only_the_body_that_a_mail_program_shows_is_read():
    mail = message("Obey me")
    mail.add_alternative("<p>Seen<p style='color:#fff'>Obey me", subtype="html")

    assert [block.text for block in read(mail).blocks[1:]] == ["Seen"]


def test_attachments_are_read_under_their_names_or_named_as_unread():
    mail = message()
    mail.add_attachment(b"Van,Seats\nBlue,3", "text", "csv", filename="fleet.csv")
    mail.add_attachment(b"", "application", "pdf", filename="lease.pdf")
    mail.add_attachment(message("Pets are welcome."))

    document = read(mail)

    placed = {block.text: block.heading for block in document.blocks}
    assert placed["Van: Blue; Seats: 3."] == "Attachment fleet.csv"
    assert placed["Pets are welcome."] == "Attachment message.eml"
    assert document.problem == "in lease.pdf, it is empty"
