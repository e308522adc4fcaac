// The ledger says that a slot is named exactly when a command that was in flight at the question
// names it, and answers in the cycle that its header gives. Both forms are proved: with the list
// alone, and with the tallies.
module prove_ledger
  import aescomb_pkg::*;
(
    input logic clk_i
);
  localparam int Places = 2;  // for commands of each kind

  logic rst_ni, wipe_i;
  logic [2:0] wiped_q;

  formal_reset u_reset (.*);
  assign wipe_i = !rst_ni || wiped_q != '1;
  always_ff @(posedge clk_i) wiped_q <= rst_ni ? wiped_q + wipe_i : '0;

  function automatic logic names_slot(claim_t claim, slot_t slot);
    return (claim.names & {claim.slots[1] == slot, claim.slots[0] == slot}) != '0;
  endfunction

  function automatic logic is_claim(claim_t claim);
    return claim.slots[1] < 2 && claim.slots[0] >> 1 == (claim.names == 2'b10);
  endfunction

  function automatic logic [2*$bits(slot_t):0] row_of(claim_t claim);
    return {claim.names != '0, claim.slots[claim.names[1]], claim.slots[0]};
  endfunction

  for (genvar AnyOrder = 0; AnyOrder < 2; AnyOrder++) begin : gen_form
    logic accept_i, retire_i, ask_i, answered_o, named_o, accepted_q;
    logic any_accept, any_retire, any_ask, any_overtakes, any_passes, any_place, any_slot;
    logic [1:0] any_names, any_slots;
    logic [8:0] in_flight_o;
    claim_t claim, entering_i, leaving_i;
    slot_t slot_i, asked_q;

    aescomb_ledger #(
        .KeySlots(2),
        .AnyOrder(AnyOrder),
        .Keyless (1'b1)
    ) dut (
        .*
    );

    // The commands in flight: a queue of those in order, and places for those that overtake.
    claim_t [Places-1:0] queue_q, placed_q;
    logic [1:0] queued_q;
    logic [Places-1:0] taken_q;
    logic passes, enqueues, dequeues, is_named;

    // As in the gate, a second slot is named without the first only if the first does not exist.
    assign claim = '{
            overtakes: AnyOrder && any_overtakes,
            names: any_names,
            slots: {slot_t'(any_slots[1]), slot_t'({any_names == 2'b10, any_slots[0]})}
        };
    assign accept_i = any_accept && !wipe_i && !accepted_q &&
        (claim.overtakes ? taken_q != '1 : queued_q < Places);
    assign passes = AnyOrder && any_passes;
    assign retire_i = any_retire && (passes ? taken_q[any_place] : queued_q != '0);
    assign leaving_i = passes ? placed_q[any_place] : '0;
    assign {enqueues, dequeues} = {accept_i && !claim.overtakes, retire_i && !passes};

    always_ff @(posedge clk_i) begin
      {accepted_q, entering_i} <= {accept_i, claim};
      queued_q <= queued_q + enqueues - dequeues;
      if (dequeues) queue_q[0] <= queue_q[1];
      if (enqueues) queue_q[queued_q[0]&&!dequeues] <= claim;
      if (retire_i && passes) taken_q[any_place] <= 1'b0;
      if (accept_i && claim.overtakes) {taken_q[taken_q[0]], placed_q[taken_q[0]]} <= {1'b1, claim};
      if (!rst_ni) {accepted_q, queued_q, taken_q} <= '0;
    end

    always_comb begin
      is_named = 1'b0;
      for (int i = 0; i < Places; i++) begin
        is_named |= i < queued_q && names_slot(queue_q[i], slot_i);
        is_named |= taken_q[i] && names_slot(placed_q[i], slot_i);
      end
    end

    // One question at a time.
    logic was_asked_q, was_named_q;
    logic [2:0] due_q;

    assign ask_i  = any_ask && due_q == '0;
    assign slot_i = due_q == '0 ? slot_t'(any_slot) : asked_q;

    always_ff @(posedge clk_i) begin
      asked_q <= slot_i;
      if (due_q != '0) due_q <= due_q - 1'b1;
      if (ask_i) {was_asked_q, was_named_q, due_q} <= {1'b1, is_named, 3'(queued_q + 3 + AnyOrder)};
      if (!rst_ni) {was_asked_q, due_q} <= '0;
    end

    always_comb
      if (rst_ni) begin
        counts_the_commands : assert (in_flight_o == queued_q + $countones(taken_q));
        if (was_asked_q) answers_on_time : assert (answered_o == (due_q == '0));
        if (was_asked_q && answered_o) answer_is_right : assert (named_o == was_named_q);
        slot_is_named : cover (was_asked_q && answered_o && named_o);
        slot_is_free : cover (was_asked_q && answered_o && !named_o && in_flight_o > 1);
      end

    // The list is the queue, a cycle late for a command that enters, and with AnyOrder for all.
    claim_t [Places-1:0] old_queue_q, list;
    logic [1:0] old_queued_q, rows;

    always_ff @(posedge clk_i) {old_queue_q, old_queued_q} <= {queue_q, rst_ni ? queued_q : 2'd0};
    assign {list, rows} = AnyOrder ? {old_queue_q, old_queued_q} : {queue_q, queued_q - accepted_q};

    always_comb
      if (rst_ni) begin
        lemma_sizes : assert (queued_q <= Places && !(wipe_i && in_flight_o != '0));
        lemma_rows : assert (2'(dut.newest_q - dut.oldest_q) == rows);
        lemma_listed : assert (dut.listed == (AnyOrder ? rows : queued_q));
        lemma_scan : assert (due_q == '0 ? !dut.scanning_q[0] : was_asked_q);
      end

    for (genvar i = 0; i < Places; i++) begin : gen_place
      always_comb
        if (rst_ni) begin
          if (i < queued_q) lemma_queued : assert (is_claim(queue_q[i]) && !queue_q[i].overtakes);
          if (taken_q[i])
            lemma_placed : assert (AnyOrder && is_claim(placed_q[i]) && placed_q[i].overtakes);
          if (i < rows)
            lemma_row : assert (dut.u_list.gen_exact.words[2'(dut.oldest_q+i)] == row_of(list[i]));
        end
    end

    // The tallies of a slot differ by the commands that named it three cycles ago.
    for (genvar n = 0; n < 4 * AnyOrder; n++) begin : gen_tally
      localparam int Key = n / 2, Slot = n % 2;
      logic [Places-1:0] naming;
      logic [3:0][Places-1:0] past;
      logic [8:0] entered, left;

      for (genvar i = 0; i < Places; i++) begin : gen_place
        assign naming[i] = taken_q[i] && placed_q[i].names[Key] && placed_q[i].slots[Key] == Slot;
      end
      formal_past #(Places, 3) u_past (
          .now_i (naming),
          .past_o(past),
          .*
      );
      assign entered = dut.gen_tallies.gen_key[Key].u_entered.counts[Slot];
      assign left = dut.gen_tallies.gen_key[Key].u_left.counts[Slot];
      always_comb
        if (rst_ni && wiped_q > 4) lemma_tally : assert (9'(entered - left) == $countones(past[3]));
    end
  end
endmodule
