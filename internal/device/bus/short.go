package bus

// A short transfer is quickest as one blocking call. But on a busy bus that call waits
// behind long transfers, and NVIDIA's driver holds up all other calls meanwhile. It
// blocks for any memory that is not page-locked, so then the data takes a seat that is.

// seats is how many short transfers a way carries at once.
const seats = 16

// Busy reports whether a long transfer is under way, in either direction.
func (w *Way) Busy() bool { return w.bus.moving.Load() > 0 }

// MoveShort is Move with one command, for less than [LongTransfer].
func (w *Way) MoveShort(data []byte, command Command) error {
	w.makeSeats.Do(w.lockSeats)
	if w.seats == nil { // the system limits page-locked memory
		return carry(data, command)
	}
	seat := <-w.seats
	defer func() { w.seats <- seat }()
	if w == &w.bus.Up {
		copy(seat, data)
		return carry(seat[:len(data)], command)
	}
	err := carry(seat[:len(data)], command)
	if err == nil {
		copy(data, seat)
	}
	return err
}

func (w *Way) lockSeats() {
	room, unlock, err := w.bus.lock(seats * LongTransfer)
	if err != nil {
		return
	}
	w.seats, w.unlockSeats = make(chan []byte, seats), unlock
	for i := range seats {
		w.seats <- room[i*LongTransfer:][:LongTransfer]
	}
}
