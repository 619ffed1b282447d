// Form letters, which repeat themselves and are healthy.
const LETTER = {
  English: (n) =>
    `Dear tenant of flat ${n},\n\nThe water will be off on Tuesday from nine until noon while we replace the main valve. Please fill a kettle the night before, and keep the hall clear for the plumbers. We are sorry for the trouble.\n\nThe caretaker`,
  German: (n) =>
    `Liebe Mieter der Wohnung ${n},\n\nam Dienstag wird das Wasser von neun bis zwölf Uhr abgestellt, weil wir das Hauptventil tauschen. Bitte füllen Sie am Vorabend einen Kessel, und halten Sie den Flur frei.\n\nDie Hausverwaltung`,
  Russian: (n) =>
    `Уважаемые жильцы квартиры ${n}!\n\nВо вторник с девяти до полудня не будет воды, так как мы меняем главный вентиль. Пожалуйста, наберите воду накануне и не загромождайте коридор. Приносим извинения.\n\nУправляющий`,
  Chinese: (n) =>
    `尊敬的${n}号住户：\n\n因更换总阀门，本周二上午九点至中午将暂停供水。请在前一天晚上备好生活用水，并保持楼道畅通，以便工人施工。如有疑问，请致电物业办公室。给您带来不便，敬请谅解。\n\n物业管理处`,
};

export const letters = (language, count) =>
  Array.from({ length: count }, (_, index) => LETTER[language](index + 1)).join("\n\n");
