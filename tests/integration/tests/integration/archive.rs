//! The zip of what was received.

use sheaf_app::exports::ArchiveDelivery;

use crate::world::{HOUR, Options, PDF, World};

#[tokio::test]
async fn it_has_a_folder_for_each_document_and_safe_distinct_names() {
    let world = World::new().await;
    let sent = world.send(&["../Relevé: 1/2", "Payslip"]).await;
    let names = ["scan.pdf", "SCAN.PDF", "..\\..\\CON.pdf", "naïve 税.jpg"];
    for name in names {
        sent.upload(0, name, &[PDF, name.as_bytes()].concat()).await;
    }

    let reply = world
        .owner()
        .await
        .get(&format!("{}/archive", sent.path))
        .await
        .is(200);
    let entries = reply.unzipped();
    for (path, name) in ["scan.pdf", "SCAN (2).pdf", "_CON.pdf", "naïve 税.pdf"]
        .into_iter()
        .zip(names)
    {
        assert_eq!(
            entries[&format!("01 _Relevé_ 1_2/{path}")],
            [PDF, name.as_bytes()].concat()
        );
    }
    assert_eq!(entries.len(), 5);
    assert!(
        reply
            .header("content-disposition")
            .starts_with("attachment; filename=\"Test Client - ")
    );
    assert!(
        world
            .audited()
            .await
            .contains(&"archive.downloaded".to_owned())
    );
}

#[tokio::test]
async fn refused_files_are_left_out_unless_asked_for_and_the_manifest_has_every_verdict() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    sent.refuse(&sent.upload(0, "=cmd().pdf", PDF).await, "Blurry, \"very\"")
        .await;
    // Only a file that comes after the client was told answers the refusal.
    world.pass(HOUR).await;
    sent.accept(&sent.upload(0, "good.pdf", PDF).await).await;
    let owner = world.owner().await;

    let entries = owner
        .get(&format!("{}/archive", sent.path))
        .await
        .unzipped();
    assert_eq!(
        entries.keys().collect::<Vec<_>>(),
        ["01 Passport/good.pdf", "manifest.csv"]
    );
    let manifest = String::from_utf8(entries["manifest.csv"].clone()).unwrap();
    assert!(
        manifest.contains("Passport,accepted,,,'=cmd().pdf,refused,\"Blurry, \"\"very\"\"\","),
        "{manifest}"
    );
    assert!(manifest.contains("01 Passport/good.pdf,good.pdf,accepted"));
    assert!(manifest.contains("Payslip,missing"));

    let entries = owner
        .get(&format!("{}/archive?refused=true", sent.path))
        .await
        .unzipped();
    assert_eq!(entries["01 Passport/Refused/=cmd().pdf"], PDF);
}

#[tokio::test]
async fn it_breaks_off_rather_than_hand_over_altered_bytes() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.upload_pdf(0).await;
    let stored = world
        .folder
        .path()
        .join("files")
        .join(world.next_arrival().unwrap().original().0);
    std::fs::write(stored, b"%PDF- altered").unwrap();
    assert_eq!(
        world
            .owner()
            .await
            .get(&format!("{}/archive", sent.path))
            .await
            .text(),
        "broken off"
    );
}

#[tokio::test]
async fn built_into_storage_it_is_waited_for_and_rebuilt_after_a_change() {
    let world = World::with(Options {
        archives: ArchiveDelivery::Stored,
        ..Options::default()
    })
    .await;
    let sent = world.send(&["Passport"]).await;
    let owner = world.owner().await;
    let path = format!("{}/archive", sent.path);
    for files in 1..=2 {
        sent.upload_pdf(0).await;
        assert_eq!(owner.get(&path).await.is(202).header("retry-after"), "3");
        world.settle().await;
        let zip = world
            .nobody()
            .get(owner.get(&path).await.is(303).header("location"))
            .await
            .is(200);
        assert_eq!(zip.unzipped().len(), files + 1);
    }
}
