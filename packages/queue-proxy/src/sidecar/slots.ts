/** The pod's hard limit. A slot is taken by a running request, or granted to one that is on its way. */
export class Slots {
  taken = 0;
  /** 0 is no limit. */
  limit = 0;
  /** False while the app is starting. */
  isOpen = false;

  get hasFree(): boolean {
    return this.isOpen && (this.limit === 0 || this.taken < this.limit);
  }
}
