//! Client lists as people really save them.

use axum::http::Method;
use serde_json::{Value, json};

use crate::world::{Caller, MINUTE, Reply, World, text};

const CLEAN: &str = "Name,Email\nZoë Müller,zoe@example.test\n\"Test, Client\",two@example.test\n";

async fn read(owner: &Caller, file: impl Into<Vec<u8>>) -> Reply {
    owner
        .call(Method::POST, "/v1/clients/import", file.into())
        .await
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{FEFF}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[tokio::test]
async fn every_spelling_of_a_list_reads_like_the_clean_one() {
    let world = World::new().await;
    let owner = world.owner().await;
    let people = |reply: Reply| {
        let answer = reply.is(200).json();
        assert_eq!(answer["problems"], json!([]));
        json!({ "clients": answer["clients"] })
    };
    let clean = people(read(&owner, CLEAN).await);
    assert_eq!(
        (&clean["clients"][0]["name"], &clean["clients"][1]["email"]),
        (&json!("Zoë Müller"), &json!("two@example.test"))
    );
    let variants: [Vec<u8>; 24] = [
        b"Name,Email\nZo\xEB M\xFCller,zoe@example.test\n\"Test, Client\",two@example.test".into(),
        "Titre,Prénom,Deuxième prénom,Nom,Société,Adresse de messagerie,Type de messagerie\n,Zoë,,Müller,SARL,zoe@example.test,SMTP\n,,,,\"Test, Client\",two@example.test,SMTP".into(),
        "Vorname,Nachname,Anzeigename,Primäre E-Mail-Adresse,Sekundäre E-Mail-Adresse\nA,B,Zoë Müller,zoe@example.test,x@example.test\n,,\"Test, Client\",,two@example.test".into(),
        "First Name,Last Name,Organization Name,E-mail 1 - Label,E-mail 1 - Value\nZoë,Müller,,* Home,zoe@example.test\n,,\"Test, Client\",* Work,two@example.test".into(),
        "Example Firm\nCustomer Contact List\n\n,Customer,Phone Numbers,Email,Billing Address\n,Zoë Müller,1,zoe@example.test,Road\n,\"Test, Client\",,two@example.test,".into(),
        "Name,E-mail Address,E-mail Display Name\nZoë Müller,/o=Firm/cn=zoe,Zoë (zoe@example.test)\n\"Test, Client\",two@example.test,".into(),
        "Name,Where to write\nZoë Müller,'zoe@example.test'\n\"Test, Client\",'two@example.test".into(),
        "Email\nZoë Müller <zoe@example.test>\n\"Test, Client <two@example.test>\"".into(),
        "Email\n'Zoë Müller' <zoe@example.test>\n\"Test, Client (two@example.test)\"".into(),
        "Accountant email;Nom;Prénom;Adresse mail\nx@example.test;Müller;Zoë;zoe@example.test\nx@example.test;Client;Test,;two@example.test".into(),
        "Name,Surname,Email\nZoë,Müller,zoe@example.test\n\"Test, Client\",Client,two@example.test".into(),
        "Spouse email,Taxpayer First Name,Taxpayer Last Name,Taxpayer Email\nx@example.test,Zoë,Müller,zoe@example.test\n,\"Test,\",Client,two@example.test".into(),
        "*ContactName,EmailAddress,FirstName,LastName\nZoë Müller,zoe@example.test,A,B\n\"Test, Client\",two@example.test,A,B".into(),
        CLEAN.replace("Name,Email", "Client,Primary contact e-mail").into(),
        "Name;Email\r\nZoë Müller;zoe@example.test\r\nTest, Client;two@example.test\r\n".into(),
        format!("\u{FEFF}{CLEAN}").into(),
        utf16("Name\tEmail\r\nZoë Müller\tzoe@example.test\r\nTest, Client\ttwo@example.test"),
        format!("Client list, 2027\nExported by owner@firm.test\n\n{CLEAN}\n,\n  \n").into(),
        "sep=|\n E-MAIL ADDRESS | full_name \n ZOE@example.test | Zoe\u{308}  Müller\n\ntwo@example.test|Test, Client".into(),
        "No,Surname,First name,Email,Email 2\n1,Müller,Zoë,zoe@example.test,x@example.test\n2,Client,\"Test,\",two@example.test,".into(),
        "Vorname;Name;E-Mail\nZoë;Müller;zoe@example.test\nTest,;Client;two@example.test".into(),
        "Zoë Müller,zoe@example.test\n\"Test, Client\",two@example.test".into(),
        CLEAN.replace('\n', "\r").into(),
        format!("{CLEAN}Name,Email\n").into(),
    ];
    for (number, variant) in variants.into_iter().enumerate() {
        assert_eq!(
            people(read(&owner, variant).await),
            clean,
            "variant {number}"
        );
    }
    assert!(owner.all("/v1/clients").await.is_empty());
}

#[tokio::test]
async fn what_cannot_be_read_for_certain_gets_a_message_that_names_the_cause() {
    let world = World::new().await;
    let owner = world.owner().await;
    let too_long = (0..2001).fold("Email\n".to_owned(), |list, number| {
        list + &format!("c{number}@example.test\n")
    });
    let cases: [(&[u8], &str); 4] = [
        (b"Name,Phone\nZoe,1", "No email addresses"),
        (b"\xD0\xCF\x11\xE0", "old .xls format"),
        (b"PK\x03\x04", "not an Excel workbook"),
        (too_long.as_bytes(), "more than 2000 rows"),
    ];
    for (file, cause) in cases {
        let detail = text(&read(&owner, file).await.fails_with(422, "invalid").json()["detail"]);
        assert!(detail.contains(cause), "{detail}");
    }
}

#[tokio::test]
async fn problems_come_by_row_a_couple_stay_two_and_importing_again_adds_nobody() {
    let world = World::new().await;
    let owner = world.owner().await;
    let list = "Name,Email,Language,Time zone\r\nOne Test,both@example.test,Français,Europe/Paris\r\n\r\nTwo Test,both@example.test\r\n\
                Three,\r\nFour,four@\r\none test,BOTH@example.test\r\nSix,six@example.test,Klingon\r\n";
    for _ in 0..2 {
        let answer = owner
            .call(Method::POST, "/v1/clients/import?save=true", list)
            .await
            .is(200)
            .json();
        let rows: Vec<&Value> = answer["problems"]
            .as_array()
            .unwrap()
            .iter()
            .map(|problem| &problem["row"])
            .collect();
        assert_eq!(rows, [5, 6, 7, 8]);
        world.pass(MINUTE).await;
    }
    let clients = owner.all("/v1/clients").await;
    assert_eq!(
        clients
            .iter()
            .map(|client| text(&client["name"]))
            .collect::<Vec<_>>(),
        ["One Test", "Six", "Two Test"]
    );
    assert_eq!(
        (&clients[0]["language"], &clients[0]["time_zone"]),
        (&json!("fr"), &json!("Europe/Paris"))
    );
    assert!(world.outbox.to("both@example.test").is_empty());
}

#[tokio::test]
async fn what_is_guessed_or_dropped_is_remarked_on_and_the_columns_can_be_corrected() {
    let world = World::new().await;
    let owner = world.owner().await;
    let list = "7,Zoe,London,zoe.o’test@example.test ::: zoe@other.test";
    let guessed = read(&owner, list).await.is(200).json();
    assert_eq!(guessed["clients"][0]["email"], "zoe.o'test@example.test");
    assert!(text(&guessed["problems"][0]["message"]).starts_with("It has 2 addresses"));
    assert!(
        text(&guessed["problems"][1]["message"]).starts_with("No column is known to hold names")
    );

    let corrected = owner
        .call(
            Method::POST,
            "/v1/clients/import?column=1:2:name&column=1:1:reference",
            list,
        )
        .await;
    let client = &corrected.is(200).json()["clients"][0];
    assert_eq!([&client["name"], &client["reference"]], ["Zoe", "7"]);
    owner
        .call(Method::POST, "/v1/clients/import?column=1:2:age", list)
        .await
        .fails_with(422, "invalid");
}

#[tokio::test]
async fn someone_elses_address_never_stands_in_for_a_clients_own() {
    let world = World::new().await;
    let list = "Name,Email,Spouse email\nOne,one@example.test,x@example.test\nTwo,,y@example.test";
    let answer = read(&world.owner().await, list).await.is(200).json();
    assert_eq!(answer["clients"].as_array().unwrap().len(), 1);
    assert_eq!(
        answer["problems"][0]["message"],
        "Left out. There is no email address."
    );
}

/// Gives what it made of each row.
async fn import(world: &World, choices: &str, list: &'static str) -> Vec<String> {
    let address = format!("/v1/clients/import?save=true&{choices}");
    let answer = world
        .owner()
        .await
        .call(Method::POST, &address, list)
        .await
        .is(200)
        .json();
    world.pass(MINUTE).await;
    answer["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| text(&row["effect"]))
        .collect()
}

async fn book(world: &World) -> Vec<String> {
    let clients = world.owner().await.all("/v1/clients").await;
    clients
        .iter()
        .map(|client| format!("{} {}", text(&client["name"]), text(&client["email"])))
        .collect()
}

#[tokio::test]
async fn a_reference_follows_a_client_to_a_new_name_or_address_with_their_open_request() {
    let world = World::new().await;
    import(&world, "", "Client ref,Name,Email\n01,Test Client,client@example.test\n02,Ann Old,ann@example.test\n03,Bo Same,bo@example.test").await;
    let sent = world.send(&["Passport"]).await;
    let later = "Client ref,Name,Email\n1,Test Client,moved@example.test\n02,Ann New,ann@example.test\n03,Bo Same,bo@example.test\n04,Bo Same,other@example.test";
    assert_eq!(
        import(&world, "", later).await,
        ["changed", "changed", "unchanged", "new"]
    );
    assert_eq!(
        book(&world).await,
        [
            "Ann New ann@example.test",
            "Bo Same bo@example.test",
            "Bo Same other@example.test",
            "Test Client moved@example.test"
        ]
    );
    sent.client.get(&sent.link).await.is(410);
    assert_eq!(world.outbox.to("moved@example.test").len(), 1);
    assert_eq!(import(&world, "", later).await, ["unchanged"; 4]);
}

#[tokio::test]
async fn a_likely_double_is_left_out_until_a_member_says_who_it_is() {
    let world = World::new().await;
    import(
        &world,
        "",
        "Name,Email\nAnn Old,ann@example.test\nBo Test,bo@example.test",
    )
    .await;
    let before = book(&world).await;
    let later = "Name,Email\nAnn New,ann@example.test\nBo Test,other@example.test";
    assert_eq!(import(&world, "", later).await, ["likely_double"; 2]);
    assert_eq!(book(&world).await, before);
    import(&world, "update=1:2&add=1:3", later).await;
    assert_eq!(
        book(&world).await,
        [
            "Ann New ann@example.test",
            "Bo Test bo@example.test",
            "Bo Test other@example.test"
        ]
    );
}

#[tokio::test]
async fn row_numbers_that_shift_move_nobody_to_another_clients_address() {
    let world = World::new().await;
    import(
        &world,
        "",
        "ID,Name,Email\n1,Ann Test,ann@example.test\n2,Cy Test,cy@example.test",
    )
    .await;
    let shifted = "ID,Name,Email\n1,Al Test,al@example.test\n2,Bo Test,bo@example.test\n3,Cy Test,cy@example.test";
    assert_eq!(
        import(&world, "", shifted).await,
        ["likely_double", "new", "changed"]
    );
    assert_eq!(
        book(&world).await,
        [
            "Ann Test ann@example.test",
            "Bo Test bo@example.test",
            "Cy Test cy@example.test"
        ]
    );
}

#[tokio::test]
async fn a_save_that_names_its_preview_does_nothing_else() {
    let world = World::new().await;
    let owner = world.owner().await;
    let digest = text(&read(&owner, CLEAN).await.json()["digest"]);
    owner
        .post("/v1/clients", json!({ "email": "zoe@example.test" }))
        .await
        .is(201);
    let save = format!("/v1/clients/import?save=true&digest={digest}");
    owner
        .call(Method::POST, &save, CLEAN)
        .await
        .fails_with(409, "stale");
}
