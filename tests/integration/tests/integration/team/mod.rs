//! Several members in one firm.

mod colleagues;
mod hand_over;
mod invitations;
mod members;
mod two_editors;
