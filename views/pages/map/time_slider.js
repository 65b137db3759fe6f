// The slider that shows one period on the map. Its first stop is all of them.

import { byId, counted } from "../common/dom.js";

export class TimeSlider {
  constructor(session) {
    this.session = session;
    const { timeline } = session.atlas;
    byId("time").hidden = !timeline || timeline.periods.length < 2;
    Object.assign(byId("period"), { min: -1, max: timeline ? timeline.periods.length - 1 : 0 });
    byId("period").oninput = ({ target }) => session.showPeriod(Number(target.value));
  }

  show() {
    const { atlas: { timeline, periodTotals }, period } = this.session;
    if (!timeline) return;
    const unfinished = timeline.endsEarly && period === timeline.periods.length - 1;
    const title = period < 0
      ? `All ${counted(timeline.periods.length, timeline.step)}`
      : `${timeline.periods[period]}${unfinished ? ", unfinished" : ""} · ${counted(periodTotals[period], "document")}`;
    byId("period").value = period;
    byId("period").setAttribute("aria-valuetext", title);
    byId("period-name").textContent = title;
  }
}
