//! A backup's records and files agree, whatever happens while it is made.

use std::{fs, path::Path, sync::mpsc};

use sheaf_embedded::{Copied, DataFolder};
use tokio::sync::oneshot;

use crate::world::{Options, PDF, World};

/// Holds the backup up between its snapshot of the database and its first file.
async fn back_up_around(world: &World, to: &Path, meanwhile: impl Future<Output = ()>) -> Copied {
    let data = DataFolder::at(world.folder.path()).unwrap();
    let to = to.to_owned();
    let (reach, reached) = oneshot::channel();
    let (resume, resumed) = mpsc::channel::<()>();
    let backup = tokio::task::spawn_blocking(move || {
        let mut reach = Some(reach);
        let mut go_on = || {
            if let Some(reach) = reach.take() {
                reach.send(()).unwrap();
                resumed.recv().unwrap();
            }
            Ok(())
        };
        data.back_up(&to, &mut go_on).unwrap()
    });
    reached.await.unwrap();
    meanwhile.await;
    resume.send(()).unwrap();
    backup.await.unwrap()
}

#[tokio::test]
async fn a_request_that_is_erased_meanwhile_leaves_neither_records_nor_files() {
    let world = World::new().await;
    let stays = world.send(&["Passport"]).await;
    let erased = world.send(&["Payslip"]).await;
    stays.upload_pdf(0).await;
    erased.upload_pdf(0).await;
    let backups = tempfile::tempdir().unwrap();
    let backup = backups.path().join("copy");

    let erase = async {
        world.owner().await.delete(&erased.path).await.is(204);
        world.settle().await;
    };
    assert!(
        back_up_around(&world, &backup, erase)
            .await
            .damaged
            .is_empty()
    );

    let restored = World::empty(Options {
        from: Some(backup),
        start: "2027-01-04T11:00:00Z",
        ..Options::default()
    });
    let owner = restored.owner().await;
    owner.get(&erased.path).await.is(404);
    assert_eq!(restored.files.list("uploads").await.len(), 1);
    assert_eq!(
        owner
            .get(&format!("{}/archive", stays.path))
            .await
            .unzipped()["01 Passport/scan.pdf"],
        PDF
    );
}

#[tokio::test]
async fn another_backup_to_the_same_place_spares_one_that_is_running() {
    let world = World::new().await;
    world.send(&["Passport"]).await.upload_pdf(0).await;
    let backups = tempfile::tempdir().unwrap();

    let second = async { world.back_up(&backups.path().join("second")) };
    assert!(
        back_up_around(&world, &backups.path().join("first"), second)
            .await
            .damaged
            .is_empty()
    );
    assert!(backups.path().join("first/sheaf.db").exists());
    assert_eq!(fs::read_dir(backups.path()).unwrap().count(), 2);
}

#[test]
fn a_backup_from_the_first_release_restores_and_one_cut_short_is_not_served() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataFolder::open(folder.path()).unwrap();
    let backup = DataFolder::at(&crate::world::samples::folder(1).join("data")).unwrap();
    fs::write(folder.path().join("restoring"), "").unwrap();
    assert!(
        data.claim()
            .unwrap_err()
            .to_string()
            .ends_with("run `sheaf restore` again")
    );

    let restore = data.prepare_restore(&backup, &mut || Ok(())).unwrap();
    assert!(restore.copied.damaged.is_empty());
    assert_eq!(restore.copied.files, 2);
    assert_eq!(
        restore.put_in_place(jiff::Timestamp::UNIX_EPOCH).unwrap(),
        None
    );
    drop(restore);
    data.claim().unwrap();
    assert!(data.is_restored());
}
