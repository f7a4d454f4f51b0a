// Needs a type A and an associative A combine(A, A).

// group_prefix combines the values of the work-items before this one, and those
// of all into *total. The work space holds 2*GROUP values, and a barrier must
// lie between two calls.
A group_prefix(A own, A identity, local A *work, A *total) {
#if GROUP == 1
	*total = own;
	return identity;
#else
	uint me = get_local_id(0), side = 0;
	work[me] = own;
	SYNC();
	UNROLL for (uint reach = 1; reach < GROUP; reach *= 2) {
		if (me >= reach) own = combine(work[side + me - reach], own);
		side ^= GROUP;
		work[side + me] = own;
		SYNC();
	}
	*total = work[side + GROUP - 1];
	return me > 0 ? work[side + me - 1] : identity;
#endif
}

// earlier_chunks combines the totals of the chunks before this group's.
A earlier_chunks(global const A *totals, A identity, local A *work) {
	uint count = get_group_id(0), share = (count + GROUP - 1) / GROUP;
	uint first = get_local_id(0) * share, end = min(first + share, count);
	A own = identity, all;
	for (uint i = first; i < end; i++) own = combine(own, totals[i]);
	group_prefix(own, identity, work, &all);
	SYNC();
	return all;
}
