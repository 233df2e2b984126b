//! The local player's belongings, as the server last told of them and with their own clicks on top.

use bevy::prelude::*;
use playfield::{prelude::*, sim::ledger::Forecast};

use crate::{Content, HOTBAR_SLOTS, Opened, Pockets, Pulse, deeds::BelongingsNews};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        PreUpdate,
        hear.after(NetSystems::Receive)
            .before(CoreSystems::Commands),
    );
}

/// On the local player: what they carry. Change it through [`Hands`](crate::Hands).
#[derive(Component)]
pub struct Inventory {
    /// Their own containers.
    pub pockets: Pockets,
    /// Whether the inventory screen is up. The server raises it for a block entity.
    pub is_shown: bool,
    pub(super) forecast: Forecast,
    selected: u16,
    opened: Option<Opened>,
    /// The last opening that the player closed.
    dismissed: Option<u32>,
}

impl Inventory {
    /// Every container that they can see into.
    pub fn ledger(&self) -> &Ledger {
        self.forecast.shown()
    }

    /// The block entity that they have open.
    pub fn opened(&self) -> Option<Opened> {
        self.opened
    }

    /// The grid that they craft in: the open block's, or their own.
    pub fn grid(&self) -> ContainerId {
        let is_table = |it: &Opened| self.ledger().catalog()[it.kind].grid.is_some();
        self.opened
            .filter(is_table)
            .map_or(self.pockets.grid, |it| it.container)
    }

    /// The slot of the hotbar that is in hand.
    pub fn selected(&self) -> SlotId {
        self.pockets.pack.slot(self.selected)
    }

    /// Takes a slot of the hotbar in hand, counting from 0 and wrapping round.
    pub fn select(&mut self, slot: i32) {
        self.selected = slot.rem_euclid(HOTBAR_SLOTS.into()) as u16;
    }

    /// What is in hand.
    pub fn held(&self) -> Option<Stack> {
        self.ledger().stack(self.selected())
    }

    pub(super) fn dismiss(&mut self) {
        self.is_shown = false;
        self.dismissed = self.opened.take().map(|it| it.serial).or(self.dismissed);
    }

    fn follow(&mut self, news: &BelongingsNews) -> Result<(), LedgerError> {
        let opened = news.opened.filter(|it| Some(it.serial) != self.dismissed);
        if opened != self.opened {
            (self.opened, self.is_shown) = (opened, opened.is_some());
        }
        self.forecast
            .hear(news.clicks, news.containers.iter().cloned())?;
        let catalog = self.ledger().catalog();
        opened.map_or(Ok(()), |it| catalog.try_kind(it.kind).map(drop))
    }
}

fn hear(
    mut news: MessageReader<FromServer<BelongingsNews>>,
    mut pulses: MessageReader<FromServer<Pulse>>,
    player: Single<(Entity, Option<&mut Inventory>), With<LocalPlayer>>,
    mut connection: If<ResMut<ServerConnection>>,
    content: Res<Content>,
    mut commands: Commands,
) {
    let (entity, mut known) = player.into_inner();
    let mut first = None;
    for FromServer(news) in news.read() {
        let inventory = match &mut known {
            Some(it) => &mut **it,
            None => first.get_or_insert_with(|| Inventory {
                pockets: news.pockets,
                is_shown: false,
                forecast: Forecast::new(content.catalog().clone(), news.pockets.cursor.slot(0)),
                selected: 0,
                opened: None,
                dismissed: None,
            }),
        };
        if let Err(error) = inventory.follow(news) {
            inventory.dismiss();
            connection.close(format!("the server's inventory cannot be read: {error}"));
        }
        commands.entity(entity).insert(news.mode);
    }
    if let Some(inventory) = first {
        commands.entity(entity).insert(inventory);
    }
    if let Some(FromServer(pulse)) = pulses.read().last() {
        commands.entity(entity).insert(pulse.clone());
    }
}
