export function stumble(events) {
  return events[events.length].text;
}
